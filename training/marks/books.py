"""Which printed books are kept from the network."""

from training.zones import books

# Those that the zones network never saw, four more early prints, and half of `marks/unmarked`.
# `marks/real` and `faults` are not read at all.
TEST = (*books.TEST, "bpt6k15223596", "bpt6k8710026t", "bpt6k990549b", "bpt6k72266c", *books.TEST_LATER_PRINTS)
TEST_CHAPBOOK = "JockeyMaggy"
