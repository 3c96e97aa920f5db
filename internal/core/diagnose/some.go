package diagnose

// some is slices.ContainsFunc, for items that are too large to be copied for each question.
func some[T any](items []T, is func(*T) bool) bool {
	for i := range items {
		if is(&items[i]) {
			return true
		}
	}
	return false
}
