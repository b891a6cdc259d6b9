package casefile_test

import (
	"math"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/trigate/trigate/casefile"
)

type Point struct{ X, Y int8 }

type everything struct {
	Point
	Big     uint64
	Least   int64
	Ratio   float32
	On      bool
	Label   string `tri:"name"`
	Hidden  string `tri:"-"`
	Kept    string
	Raw     []byte
	Bytes   []byte
	Wait    time.Duration
	Addr    netip.Addr
	Path    []Point
	Weights map[string]float64
	Next    *Point
	Gone    *Point
	Rest    casefile.Chest
	Channel chan int
}

func arguments(t *testing.T, fields string) casefile.Chest {
	t.Helper()
	file, err := casefile.Parse("x.tri", []byte("#{ arguments = {\n"+fields+"\n} }"))
	if err != nil {
		t.Fatal(err)
	}
	return file.Case(0).Arguments
}

func TestDecode(t *testing.T) {
	got := everything{Kept: "kept", Gone: &Point{}}
	err := arguments(t, `u64 x = 1, big = 18446744073709551615, least = -9223372036854775808, RATIO = 2, on = true
		name = "n", raw = "ab", bytes = [1, 2], wait = -2s, addr = "127.0.0.1", path = [{ x = 1 }, { y = -128 }]
		weights = { a = 0.5 }, next = { y = 3 }, gone = none, rest = { z = 1, list = [] }`).Decode(&got)
	if z, _ := got.Rest.Text("z"); err != nil || z != "1" {
		t.Fatalf("rest.z = %q, %v", z, err)
	}
	for _, name := range []string{"list", "missing"} {
		if text, ok := got.Rest.Text(name); ok {
			t.Errorf("%s has the text %q", name, text)
		}
	}
	want := everything{
		Point: Point{X: 1}, Big: math.MaxUint64, Least: math.MinInt64, Ratio: 2, On: true, Label: "n", Kept: "kept",
		Raw: []byte("ab"), Bytes: []byte{1, 2}, Wait: -2 * time.Second, Addr: netip.MustParseAddr("127.0.0.1"),
		Path: []Point{{X: 1}, {Y: -128}}, Weights: map[string]float64{"a": 0.5}, Next: &Point{Y: 3}, Rest: got.Rest,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
	if err := (casefile.Chest{}).Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the empty chest changed something: %v", err)
	}
}

func TestDecodeErrors(t *testing.T) {
	for fields, want := range map[string]string{
		`ration = 1`:            "x.tri:2:1: unknown key `ration`: did you mean `Ratio`?",
		`label = ""`:            "x.tri:2:1: unknown key `label`: the keys here are Point, X, Y, Big, Least, Ratio, On, name, Kept, Raw, Bytes, Wait, Addr, Path, Weights, Next, Gone, Rest, Channel",
		`path = [{ x = 128 }]`:  "x.tri:2:15: `x`: 128 does not fit in i8",
		`big = -1`:              "x.tri:2:7: `big`: -1 does not fit in u64",
		`big = 1s`:              "x.tri:2:7: `big`: found 1s, want u64",
		`wait = 5`:              "x.tri:2:8: `wait`: found 5, want duration: add a unit, as in 5s",
		`on = 1`:                "x.tri:2:6: `on`: found 1, want bool",
		`name = 1`:              "x.tri:2:8: `name`: found 1, want text",
		`ratio = 1e60`:          "x.tri:2:9: `ratio`: found 1e+60, which cannot fill the Go type float32",
		`weights = { a = "x" }`: "x.tri:2:17: `a`: found text, want f64",
		`rest = []`:             "x.tri:2:8: `rest`: found an array, want chest",
		`addr = "x"`:            "x.tri:2:8: `addr`: ParseAddr(\"x\"): unable to parse IP",
		`channel = 1`:           "x.tri:2:11: `channel`: found 1, which cannot fill the Go type chan int",
	} {
		if err := arguments(t, fields).Decode(new(everything)); err == nil || err.Error() != want {
			t.Errorf("%s:\n got %v\nwant %s", fields, err, want)
		}
	}
	if err := arguments(t, "").Decode(everything{}); err == nil {
		t.Error("a struct that is no pointer is accepted")
	}
	if err := arguments(t, "x = 1").Decode(new(struct{ *Point })); err == nil {
		t.Error("a nil embedded pointer is filled")
	}
}
