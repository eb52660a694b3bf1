version: "2"

run:
  tests: true
  build-tags: [ci, containers]

linters:
  default: standard
  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `(.*\.Close|fmt\.Fprint(f|ln)?|os\.Remove(All)?)` is not checked'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
