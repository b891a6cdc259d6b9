{"tape":3,"http":[{"name":"API"}],"secrets":[{"name":"LOGIN","standIn":"ann:trigate-secret-LOGIN-key"}],"issued":["trigate-token-1"]}
{"request":{"server":"API","method":"PUT","target":"/a","headers":["X-Api-Key: trigate-credential-1"]}}
{"response":{"status":200,"overlaps":1,"lines":1}}
"{\"token\":\"trigate-token-1\"}"
{"request":{"server":"API","method":"GET","target":"/b"}}
{"response":{"status":200,"headers":["Content-Encoding: deflate"],"compressed":"eJxLAgAAYwBj","lines":1}}
"b"
{"end":{"reads":0,"requests":2}}
