{"tape":2,"http":[{"name":"API","path":"/v1"},{"name":"CDN"}]}
{"read":"disk.stat","at":"x.tri:2:1","answer":[{"type":"error","value":"stat: gone","causes":[{"type":"*fmt.wrapError","message":"stat: gone"},{"type":"*errors.errorString","message":"gone"}]}]}
{"request":{"server":"API","method":"POST","target":"/v1/items?q=a b","type":"text/plain","authorization":true,"lines":2}}
"one\r\n"
"two"
{"response":{"status":201,"headers":["Content-Encoding: gzip","Set-Cookie: id=trigate-cookie-id"],"lines":4}}
"[{\"name\":\"forty bytes, more or less\"},"
"{\"name\":\"forty bytes, more or less\"},"
"{\"name\":\"forty bytes, more or less\"},"
"null]\n"
{"request":{"server":"CDN","method":"GET","target":{"base64":"L/8="}}}
{"response":{"status":200,"lines":1}}
{"base64":"AP8KAQ=="}
{"request":{"server":"API","method":"GET","target":"/v1/events"}}
{"response":{"status":200,"streamed":true,"trailers":["Count: 1"],"lines":2}}
"data: é\n"
"\n"
{"request":{"server":"API","method":"GET","target":"/v1/half"}}
{"response":{"status":200,"dropped":true,"headers":["Content-Length: 9"],"lines":1}}
"half"
{"request":{"server":"API","method":"GET","target":"/v1/none"}}
{"response":{"dropped":true}}
{"end":{"reads":1,"requests":5}}
