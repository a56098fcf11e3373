"""The jobs that users ask for. Each returns one result, which describes itself."""
