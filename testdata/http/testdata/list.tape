{"tape":2,"http":[{"name":"API"}]}
{"request":{"server":"API","method":"GET","target":"/items","authorization":true}}
{"response":{"status":200,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:49:58 GMT"],"lines":2}}
"{\"items\":[{\"name\":\"jam\",\"count\":7},"
"{\"name\":\"oats\",\"count\":12}],\"next\":\"http://API.trigate.invalid/items?page=2\"}\n"
{"request":{"server":"API","method":"GET","target":"/items?page=2","authorization":true}}
{"response":{"status":200,"headers":["Content-Type: application/json","Date: Sat, 26 Dec 2026 11:49:58 GMT"],"lines":1}}
"{\"items\":[{\"name\":\"tea\",\"count\":40}]}\n"
{"end":{"reads":0,"requests":2}}
