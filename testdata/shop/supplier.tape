{"tape":2,"http":[{"name":"SUPPLIER"}]}
{"request":{"server":"SUPPLIER","method":"GET","target":"/items","authorization":true}}
{"response":{"status":200,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:56:54 GMT","Server: supplier"],"lines":1}}
"{\"items\":[\"apple\",\"pear\"],\"next\":\"http://SUPPLIER.trigate.invalid/items?page=2\"}\n"
{"request":{"server":"SUPPLIER","method":"GET","target":"/items?page=2","authorization":true}}
{"response":{"status":200,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:56:54 GMT","Server: supplier"],"lines":1}}
"{\"items\":[\"plum\"]}\n"
{"request":{"server":"SUPPLIER","method":"POST","target":"/orders","type":"application/json","lines":1}}
"{\"name\": \"apple\"}"
{"response":{"status":401,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:56:54 GMT","Server: supplier"],"lines":1}}
"{\"error\":\"no token\"}\n"
{"request":{"server":"SUPPLIER","method":"POST","target":"/orders","type":"application/json","authorization":true,"lines":1}}
"{\"name\": \"apple\"}"
{"response":{"status":201,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:56:54 GMT","Server: supplier"],"lines":1}}
"{\"order\":\"http://SUPPLIER.trigate.invalid/orders/1\"}\n"
{"end":{"reads":0,"requests":4}}
