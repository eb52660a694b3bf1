files:
  .github/surehand.yml: |
    controls:
      - name: secrets
        block_read: [.env]
        hooks: [stop]
commands:
  - [run, Make the answer 42.]
