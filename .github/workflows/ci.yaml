name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suite:
    name: The suite, against Neo4j's container
    runs-on: ubuntu-latest
    timeout-minutes: 40
    env:
      DIMBOUND_TEST_CONTAINER: required # the tests fail if they would fall back to the private server
      DIMBOUND_TEST_PYTHON: python3.15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15" # for the install without gensim; make gets another Python for the rest
      - run: make lint test

  compose:
    name: The compose file
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      NEO4J_PASSWORD: "@only/for/this/job"
    steps:
      - uses: actions/checkout@v5
      - run: docker compose -f docker/compose.yaml up --detach --wait
      - name: Store a graph, and write a file into a relative directory
        run: |
          mkdir corpora
          CORPORA=corpora docker compose -f docker/compose.yaml run --rm dimbound load sample --name sample
          CORPORA=corpora docker compose -f docker/compose.yaml run --rm dimbound train sample --dim 8 -o vectors.txt
          test -s corpora/vectors.txt
          test -O corpora/vectors.txt
      - name: The server's log does not hold the password
        if: always()
        run: |
          docker compose -f docker/compose.yaml logs neo4j > neo4j.log
          if grep --quiet --fixed-strings "$NEO4J_PASSWORD" neo4j.log; then exit 1; fi
          cat neo4j.log

  sample:
    name: The sample's bound on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    env:
      DIMBOUND_HOME: ${{ github.workspace }}/Jörg # a user's directory need not be ASCII
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13" # the last for which pip finds a gensim wheel
      - run: python -m pip install --prefer-binary .
      - run: dimbound bound sample
      - name: The result came through the private server
        shell: bash
        run: dimbound bound sample --json | jq --exit-status '.engine == "neo4j" and .proven'
