"""Write what live sources answered as a bundle, and give the same answers from it offline."""
