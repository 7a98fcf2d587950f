"""Language models: opening one by name, and the ways in which a request to it goes wrong."""
