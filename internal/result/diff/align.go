package diff

import "slices"

// maxCells bounds the table that Align fills.
const maxCells = 1 << 20

// Align pairs some of n elements with some of m, in order, so that the scores of the
// pairs add up to the most. Elements whose score is 0 are never paired, and of too many none is.
func Align(n, m int, score func(i, j int) float64) (pairs [][2]int) {
	if n == 0 || m == 0 || n > maxCells/m {
		return nil
	}
	// best[i][j] is the sum for the elements from i and from j on.
	best := slices.Collect(slices.Chunk(make([]float64, (n+1)*(m+1)), m+1))
	for i := n - 1; i >= 0; i-- {
		for j := m - 1; j >= 0; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+score(i, j))
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch s := score(i, j); {
		case s > 0 && best[i][j] == best[i+1][j+1]+s:
			pairs = append(pairs, [2]int{i, j})
			i, j = i+1, j+1
		case best[i][j] == best[i+1][j]:
			i++
		default:
			j++
		}
	}
	return pairs
}
