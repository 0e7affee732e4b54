select day,
  count(*) as bids,
  count(*) filter (where band = 0) as lowBids,
  count(*) filter (where band = 1) as middleBids,
  count(*) filter (where band = 2) as highBids,
  count(distinct bidder) as bidders,
  count(distinct bidder) filter (where band = 0) as lowBidders,
  count(distinct bidder) filter (where band = 1) as middleBidders,
  count(distinct bidder) filter (where band = 2) as highBidders,
  count(distinct auction) as auctions,
  count(distinct auction) filter (where band = 0) as lowAuctions,
  count(distinct auction) filter (where band = 1) as middleAuctions,
  count(distinct auction) filter (where band = 2) as highAuctions
from banded_bid
group by day
