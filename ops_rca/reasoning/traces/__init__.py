"""Follow the failing requests themselves: where their time went, and where their errors began."""
