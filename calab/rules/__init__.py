"""Source → Rule: the prologue, the settings and the table. Also the library in which names are looked up."""
