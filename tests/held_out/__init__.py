"""An engine written from the specification alone, and faults that were not used to tune the kit."""
