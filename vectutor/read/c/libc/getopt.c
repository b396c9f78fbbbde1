// getopt, for options that come before the other arguments. glibc would move later ones forward.

char *optarg;
int optind = 1, opterr = 1, optopt = '?';
static int letters_taken;  // of argv[optind], as in -abc

HELPER int is_option(const char *word) { return word[0] == '-' && word[1]; }

int getopt(int argc, char *const *argv, const char *options) {
  int is_in_order = *options == '+';
  options += is_in_order;
  if (*options == '-' || !optind) __refuse(THIS_ARGUMENT);
  optarg = NULL;
  if (optind >= argc) return -1;
  if (!is_option(argv[optind])) {
    for (int i = optind; i < argc && !is_in_order; i++)
      if (is_option(argv[i])) __refuse(A_LATE_OPTION);
    return -1;
  }
  if (!strcmp(argv[optind], "--")) return optind++, -1;
  char *rest = argv[optind] + 1 + letters_taken++, letter = *rest++;
  const char *known = letter == ':' ? NULL : strchr(options, letter), *problem = "invalid option";
  int takes_a_value = known && known[1] == ':';
  if (takes_a_value || !*rest) optind++, letters_taken = 0;
  if (takes_a_value) {
    optarg = *rest ? rest : known[2] != ':' && optind < argc ? argv[optind++] : NULL;
    problem = "option requires an argument";
  }
  if (known && (!takes_a_value || optarg || known[2] == ':')) return letter;
  optopt = letter;
  if (opterr && *options != ':') fprintf(stderr, "%s: %s -- '%c'\n", argv[0], problem, letter);
  return known && *options == ':' ? ':' : '?';
}
