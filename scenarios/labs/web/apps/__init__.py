"""The shop's own code. Each deploy installs a copy of this folder as the package `shop`."""
