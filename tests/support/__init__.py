"""What the tests share: real repositories, the real command and real tools."""
