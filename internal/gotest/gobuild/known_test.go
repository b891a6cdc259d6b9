package gobuild

import "testing"

func TestOnlyKnownFlagsLetABuildBeReused(t *testing.T) {
	for flags, want := range map[string]bool{
		"": true,
		"-buildvcs=false -race --tags a,b -count=1 -mod=vendor":     true,
		`"-ldflags=-s -w -X 'main.v=a -extld b'" '-gcflags=all=-l'`: true,
		"-ldflags= -ldflags=-X=main.v=1 -pgo=off":                   true,

		"-buildvcs":                    false, // which reads git
		"-buildvcs=auto":               false,
		"-overlay=o.json":              false,
		"-race -toolexec wrap":         false,
		"-pgo=cpu.prof":                false,
		"-asmflags=-I=include":         false,
		"-gcflags=all=-embedcfg=e":     false,
		"'-ldflags=-w -extldflags -l'": false,
		"'-ldflags=-X @flags.txt'":     false,
		"-ldflags=-L=lib -ldflags=-w":  false,
		"-of-a-later-go":               false,
		"-race stray -overlay=o.json":  false,
	} {
		if got := goFlags.covers(words(flags)); got != want {
			t.Errorf("%s: got %v", flags, got)
		}
	}
}
