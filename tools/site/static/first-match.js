// Sphinx's search links to a heading only when the heading matches. For any other result it opens
// the page at the top and marks the words there, so go to the first of those.
addEventListener("DOMContentLoaded", () => {
  if (location.hash || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const article = document.querySelector("article");
  if (!article) return;
  const marking = new MutationObserver(() => {
    const match = [...article.querySelectorAll(".highlighted")].find((each) => each.offsetParent);
    if (!match) return;
    marking.disconnect();
    match.scrollIntoView({ block: "center" });
  });
  marking.observe(article, { childList: true, subtree: true });
});
