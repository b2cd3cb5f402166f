"""One public function for each command of `qa-aug`."""
