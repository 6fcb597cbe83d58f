"""Working with a live World: editing, going back, looking closely, and running it on a thread. No Qt here."""
