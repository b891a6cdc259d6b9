// Command stock lists and orders the goods of a supplier, whose API wants a token.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
)

type item struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

func main() {
	server := flag.String("server", "", "the `URL` of the supplier's API")
	flag.Parse()
	var err error
	switch flag.Arg(0) {
	case "list":
		err = list(*server + "/items")
	case "order":
		err = order(*server+"/orders", item{flag.Arg(1), 1})
	default:
		err = errors.New("want list, or order NAME")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "stock:", err)
		os.Exit(1)
	}
}

func list(url string) error {
	for url != "" {
		var page struct {
			Items []item
			Next  string
		}
		if err := call(http.MethodGet, url, nil, &page); err != nil {
			return err
		}
		for _, it := range page.Items {
			fmt.Printf("%3d %s\n", it.Count, it.Name)
		}
		url = page.Next
	}
	return nil
}

func order(url string, wanted item) error {
	body, err := json.Marshal(wanted)
	if err != nil {
		return err
	}
	var created struct{ URL string }
	if err := call(http.MethodPost, url, bytes.NewReader(body), &created); err != nil {
		return err
	}
	fmt.Println("ordered:", created.URL)
	return nil
}

func call(method, url string, body io.Reader, answer any) error {
	request, err := http.NewRequest(method, url, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("STOCK_TOKEN"))
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
