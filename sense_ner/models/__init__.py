"""Networks with their vocabulary, loss and decoding, and the Thinc architecture around them."""
