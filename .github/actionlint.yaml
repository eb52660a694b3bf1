paths:
  examples/workflows/*.yml:
    ignore:
      - unexpected key "cache-mode" for "workflow" section # GitHub has it, and actionlint 1.7.12 does not
