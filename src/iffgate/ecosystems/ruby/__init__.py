"""Ruby: RSpec, Minitest, RuboCop, SimpleCov and Rake."""
