{"tape":2,"http":[{"name":"API"}]}
{"request":{"server":"API","method":"POST","target":"/orders","type":"application/json","authorization":true,"lines":1}}
"{\"name\":\"jam\",\"count\":1}"
{"response":{"status":201,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:49:58 GMT"],"lines":1}}
"{\"url\":\"http://API.trigate.invalid/orders/1\"}\n"
{"request":{"server":"API","method":"POST","target":"/orders","type":"application/json","authorization":true,"lines":1}}
"{\"name\":\"figs\",\"count\":1}"
{"response":{"status":409,"headers":["Content-Type: text/plain; charset=utf-8","Date: Sat, 26 Dec 2026 11:49:58 GMT","X-Content-Type-Options: nosniff"],"lines":1}}
"sold out\n"
{"end":{"reads":0,"requests":2}}
