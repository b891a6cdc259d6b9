package reads

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape"
)

// noneType is the type that a tape gives none, to tell it from an error with no message.
const noneType = "none"

// question returns a read as a tape has it, without its answer.
func question(read *interp.Read) *tape.Read {
	return &tape.Read{
		Name: read.Name, At: tape.Text(read.File + ":" + read.Pos.String()),
		Args: taped(read.Args, false), State: stateText(read.State()),
	}
}

func stateText(d interp.Digest) string { return hex.EncodeToString(d[:]) }

func keepAnswer(read *tape.Read, answer interp.Answer, withCauses bool) {
	switch cause := tape.Text(answer.Cause); {
	case answer.Hold:
		read.Hold = &cause
	case answer.Fault != "":
		read.Fault = &tape.Fault{Code: string(answer.Fault), Cause: cause}
	default:
		read.Values = taped(answer.Values, withCauses)
	}
}

func keptAnswer(read *tape.Read) (answer interp.Answer, err error) {
	switch {
	case read.Hold != nil:
		answer.Hold, answer.Cause = true, string(*read.Hold)
	case read.Fault != nil:
		answer.Fault, answer.Cause = diag.Code(read.Fault.Code), string(read.Fault.Cause)
	default:
		answer.Values, err = untaped(read.Values)
	}
	if err != nil {
		return answer, fmt.Errorf("the tape is damaged: %w", err)
	}
	return answer, nil
}

// isWord reports whether a value of t is all in a datum's Bits.
func isWord(t check.Type) bool { return t.IsScalar() || t.Rank == 0 && t.Kind >= check.UntypedInt }

func taped(data []interp.Datum, withCauses bool) []tape.Value {
	var values []tape.Value
	for i := range data {
		d := &data[i]
		v := tape.Value{Name: tape.Text(d.Name), Type: d.Type.String(), Text: tape.Text(d.Text), Items: taped(d.Items, withCauses)}
		switch {
		case d.Type.Is(check.Error) && d.Bits == 0:
			v.Type = noneType
		case d.Type.Is(check.Error) && withCauses:
			err, _ := d.Go.(error)
			v.Causes = causesOf(err)
		case isWord(d.Type):
			v.Text = spellWords(d.Type.Kind, d.Bits)
		case len(d.Words) > 0:
			v.Text = spellWords(d.Type.Kind, d.Words...)
		}
		values = append(values, v)
	}
	return values
}

// untaped checks only the spelling. The interpreter checks each datum against its type.
func untaped(values []tape.Value) ([]interp.Datum, error) {
	data := make([]interp.Datum, len(values))
	for i := range values {
		if err := untape(&data[i], &values[i]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func untape(d *interp.Datum, v *tape.Value) (err error) {
	d.Name, d.Type = string(v.Name), check.ParseType(v.Type)
	text, hasItems := string(v.Text), len(v.Items) > 0
	switch t := d.Type; {
	case v.Type == noneType && text == "" && !hasItems:
		d.Type = check.Error.Type()
	case t.Kind == check.Invalid || t.Kind == check.Handle || t.String() != v.Type:
		err = fmt.Errorf("no value has the type %.40q and this content", v.Type)
	case t.Is(check.Text) && !hasItems:
		d.Text = text
	case t.Is(check.Error) && !hasItems:
		d.Bits, d.Text = 1, text
		if len(v.Causes) > 0 { // else it is from version 1, and only a message
			d.Go = &recordedError{text, v.Causes}
		}
	case isWord(t) && !hasItems:
		d.Bits, err = parseWord(t.Kind, text)
	case t.Rank == 1 && t.Elem().IsScalar() && !hasItems:
		d.Words, err = parseWords(t.Kind, text)
	case (t.Rank > 0 || t.Is(check.Chest)) && text == "":
		d.Items, err = untaped(v.Items)
	default:
		err = fmt.Errorf("no value has the type %q and this content", v.Type)
	}
	return err
}

// nanPrefix leads the bits of a NaN, of which there are many.
const nanPrefix = "NaN:"

// spellWords separates scalars by spaces. They are no JSON numbers, which most
// tools would round.
func spellWords(k check.Kind, words ...uint64) tape.Text {
	var text []byte
	for i, bits := range words {
		if i > 0 {
			text = append(text, ' ')
		}
		switch f := math.Float64frombits(bits); {
		case k == check.Bool:
			text = strconv.AppendBool(text, bits == 1)
		case k.IsUnsigned(), k == check.UntypedInt:
			text = strconv.AppendUint(text, bits, 10)
		case k != check.F64 && k != check.UntypedFloat:
			text = strconv.AppendInt(text, int64(bits), 10)
		case math.IsNaN(f):
			text = strconv.AppendUint(append(text, nanPrefix...), bits, 16)
		default:
			text = strconv.AppendFloat(text, f, 'g', -1, 64)
		}
	}
	return tape.Text(text)
}

func parseWords(k check.Kind, text string) ([]uint64, error) {
	words := make([]uint64, 0, strings.Count(text, " ")+1)
	for word := range strings.FieldsSeq(text) {
		bits, err := parseWord(k, word)
		if err != nil {
			return nil, err
		}
		words = append(words, bits)
	}
	return words, nil
}

func parseWord(k check.Kind, text string) (bits uint64, err error) {
	switch nan, isNaN := strings.CutPrefix(text, nanPrefix); {
	case k == check.Bool && text == "true":
		return 1, nil
	case k == check.Bool && text == "false":
		return 0, nil
	case k == check.Bool:
		err = strconv.ErrSyntax
	case k.IsUnsigned(), k == check.UntypedInt:
		bits, err = strconv.ParseUint(text, 10, int(k.Width()))
	case k != check.F64 && k != check.UntypedFloat:
		var n int64
		n, err = strconv.ParseInt(text, 10, int(k.Width()))
		bits = uint64(n)
	case isNaN:
		bits, err = strconv.ParseUint(nan, 16, 64)
	default:
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		bits = math.Float64bits(f)
	}
	if err != nil {
		return 0, fmt.Errorf("%.40q is no %s", text, k)
	}
	return bits, nil
}
