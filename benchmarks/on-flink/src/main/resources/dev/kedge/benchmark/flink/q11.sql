-- Flink joins events that are exactly a gap apart, and Kedge does not. With a millisecond less, they agree.
select bidder, count(*) as bids,
  millis(session_start(ts, interval '9.999' second)) as sessionStart,
  millis(session_end(ts, interval '9.999' second)) + 1 as sessionEnd
from bid
group by bidder, session(ts, interval '9.999' second)
