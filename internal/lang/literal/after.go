package literal

// AfterHeader returns the first token of a .tri file that follows its header.
func AfterHeader(source []byte) Token {
	s := NewScanner(string(source))
	s.SkipHeader()
	for {
		if next := s.Next(); next.Kind != Newline {
			return next
		}
	}
}
