name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # pip clones this checkout
      - uses: actions/setup-python@v7
        with:
          python-version: | # .ci/run tests on both, and the last is the default
            3.15
            3.11
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: "17"
      - uses: quarto-dev/quarto-actions/setup@v2
      - run: .ci/run
