version: "2"
linters:
  enable: [errorlint, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
        - name: indent-error-flow
        - name: unused-parameter
formatters:
  enable: [gofmt]
