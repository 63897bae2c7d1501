"""What programs are linked with, and the folder in which build tools find it."""
