package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/trigate/trigate/gatetest"
)

// TestStock replays the tapes in testdata. To record them anew:
//
//	STOCK_TOKEN=anything go test -gate.record
//
// A real project would write its API's address in the header. This one has only a
// pretend supplier, which no run but a recording calls.
func TestStock(t *testing.T) {
	supplier := httptest.NewServer(pretendSupplier())
	defer supplier.Close()
	gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Build("."), Env: []string{"SUPPLIER=" + supplier.URL}})
}

func pretendSupplier() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /items", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("page") == "2" {
			fmt.Fprintln(w, `{"items":[{"name":"tea","count":40}]}`)
			return
		}
		fmt.Fprintf(w, `{"items":[{"name":"jam","count":7},{"name":"oats","count":12}],"next":"http://%s/items?page=2"}`+"\n", r.Host)
	})
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		var wanted item
		if json.NewDecoder(r.Body).Decode(&wanted) != nil || wanted.Name != "jam" {
			http.Error(w, "sold out", http.StatusConflict)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"url":"http://%s/orders/1"}`+"\n", r.Host)
	})
	return mux
}
