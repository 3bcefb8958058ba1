# djLint's formatter would change white space that pages show, so only its linter is used.
- rule:
    name: P001
    message: Line is longer than 120 characters.
    flags: re.MULTILINE
    patterns:
      - ^.{121,}$
