project:
  type: website
  output-dir: _docs

# The default theme and MathML need no web fonts or scripts from elsewhere.
format:
  html:
    theme: default
    css: styles.css
    toc: true
    code-overflow: wrap
    grid:
      body-width: 880px
      margin-width: 200px
      gutter-width: 1.25em
    html-math-method: mathml

website:
  title: fairness-checker
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Overview
        href: index.ipynb
      - section: Course
        expanded: true
        contents: learn/*.ipynb
      - section: Guides
        expanded: true
        contents:
          - guides/check_a_csv.ipynb
          - guides/audit_a_csv.ipynb
          - guides/hiring_and_lending.ipynb
          - guides/scikit_learn.ipynb
          - guides/ci_gate.ipynb
          - guides/monitor.ipynb
          - guides/large_data.ipynb
          - guides/input_rules.ipynb
          - guides/performance.ipynb
      - section: Reference
        expanded: true
        contents:
          - reference/verdicts.ipynb
          - reference/commands.ipynb
          - reference/python.ipynb
          - reference/results.ipynb
          - acceptance.ipynb
      - section: How it works
        contents:
          - auto: api/*.ipynb
          - section: The core
            contents: api/core/*.ipynb
          - section: Results
            contents: api/results/*.ipynb
          - section: Formats
            contents: api/formats/*.ipynb
          - section: Reading
            contents: api/reading/*.ipynb
          - section: Judging
            contents: api/judging/*.ipynb
          - section: Reports
            contents: api/reports/*.ipynb
          - section: The command line
            contents: api/cli/*.ipynb
