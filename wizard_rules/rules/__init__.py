"""The rule functions, one module per chapter of `spec/`, and the records that they operate on."""
