"""What is kept between runs: where it lives, what it depends on, and how it is stored."""
