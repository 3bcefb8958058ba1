"""The side that runs in CI and on laptops: git, the CI's environment and the server's API."""
