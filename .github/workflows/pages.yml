# Publishes the site, with JupyterLite under lite/. docs/hosting.md says how to turn it on.
name: Pages

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

# One run at a time for a branch, so that an older site never replaces a newer one.
concurrency: pages-${{ github.ref }}

jobs:
  build:
    # Whatever a fork calls its default branch.
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: make lite
      - run: make site # which takes in build/lite, and reads GITHUB_REPOSITORY for Binder's links
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
