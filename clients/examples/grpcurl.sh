#!/bin/sh
# Calls every RPC with grpcurl, which reads the contract from the server by reflection.
# Usage: grpcurl.sh [HOST:PORT]
set -eu
server=${1:-localhost:50051}

call() {
  echo "# $1"
  grpcurl -plaintext -emit-defaults -d @ "$server" "textseam.v1.DiscourseService/$1"
}

echo '{}' | call GetServiceInfo

call Segment <<'JSON'
{"segment_count": 2, "document": {"text":
  "Bees dance to show where flowers are. A longer dance means a longer flight. The bank raised its rate on Monday. Loans will now cost more."}}
JSON

call ExtractTopicSentences <<'JSON'
{"count": 1, "document": {"title": "도서관 야간 개방", "text":
  "서림시가 다음 달부터 도서관을 밤 10시까지 연다. 퇴근 뒤에는 가기 어렵다는 민원이 많았다. 사서도 18명을 새로 뽑는다."}}
JSON

call ResolveCoreference <<'JSON'
{"rewrite": true, "document": {"text": "Laura Benn runs the ferry. She has crossed the lake nine thousand times."}}
JSON

call Analyze <<'JSON'
{"max_segment_chars": 60, "document": {"text": "Laura Benn runs the ferry. She has crossed the lake nine thousand times."}}
JSON

# Each JSON object is one message of the stream.
call SegmentStream <<'JSON' | grep -v '"resume'
{"language": "en", "sentence": {"speaker": "Ana", "text": "Can we bring the hosting cost down?"}}
{"sentence": {"speaker": "Ben", "text": "Yes, with a yearly contract."}}
{"sentence": {"speaker": "Ana", "text": "Okay, the next item is hiring a designer."}}
JSON
