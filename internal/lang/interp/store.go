package interp

import (
	"crypto/sha256"
	"crypto/subtle"
	"hash"
	"maps"
	"slices"
	"strconv"

	"github.com/trigate/trigate/internal/lang/check"
)

// A store is a case's memory store.
type store struct {
	entries map[string]string
	size    int64
	digest  Digest // the exclusive or of its entries' digests; kept only if there is an Outside
}

func (m *machine) storePut(key, val string) error {
	m.storeDelete(key)
	size := entrySize + len(key) + len(val)
	if err := m.spend(size); err != nil {
		return err
	}
	if m.store.entries == nil {
		m.store.entries = map[string]string{}
	}
	m.store.entries[key] = val
	m.store.size += int64(size)
	m.toggle(key, val)
	return nil
}

func (m *machine) storeDelete(key string) {
	if val, ok := m.store.entries[key]; ok {
		delete(m.store.entries, key)
		m.store.size -= int64(entrySize + len(key) + len(val))
		m.toggle(key, val)
	}
}

func (m *machine) storeKeys() (value, error) {
	return m.newTexts(slices.Sorted(maps.Keys(m.store.entries)))
}

// storeGet leaves the text of the key in r[0] there, and the error beside it.
func (m *machine) storeGet(r []value) (err error) {
	key := r[0].text()
	val, ok := m.store.entries[key]
	r[0], err = m.newText(val)
	if ok || err != nil {
		r[1] = none()
		return err
	}
	r[1], err = m.newFailure("the store has no key "+quote(key), nil)
	return err
}

// A Digest stands for a case's store and all that it has printed. Tapes keep it,
// so the way it is made does not change.
type Digest [sha256.Size]byte

type outputDigest struct{ stdout, stderr hash.Hash }

func (d *outputDigest) of(op check.Op) hash.Hash {
	if op == check.Eprint {
		return d.stderr
	}
	return d.stdout
}

func (m *machine) masked(s string) string {
	if m.Mask == nil {
		return s
	}
	return m.Mask(s)
}

// toggle adds an entry to the store's digest, or takes it out again.
func (m *machine) toggle(key, val string) {
	if m.output != nil {
		key, val = m.masked(key), m.masked(val)
		// With the key's length first, no two entries are spelled alike. Exclusive or does
		// not depend on the order, and undoes itself.
		entry := sha256.Sum256([]byte(strconv.Itoa(len(key)) + ":" + key + val))
		subtle.XORBytes(m.store.digest[:], m.store.digest[:], entry[:])
	}
}

// state takes the same time however much has been stored or printed.
func (m *machine) state() Digest {
	parts := make([]byte, 0, 3*sha256.Size)
	return sha256.Sum256(m.output.stderr.Sum(m.output.stdout.Sum(append(parts, m.store.digest[:]...))))
}
