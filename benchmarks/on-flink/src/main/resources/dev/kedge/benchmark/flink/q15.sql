select `day`,
  count(*) as bids,
  count(*) filter (where low) as lowBids,
  count(*) filter (where middle) as middleBids,
  count(*) filter (where high) as highBids,
  count(distinct bidder) as bidders,
  count(distinct bidder) filter (where low) as lowBidders,
  count(distinct bidder) filter (where middle) as middleBidders,
  count(distinct bidder) filter (where high) as highBidders,
  count(distinct auction) as auctions,
  count(distinct auction) filter (where low) as lowAuctions,
  count(distinct auction) filter (where middle) as middleAuctions,
  count(distinct auction) filter (where high) as highAuctions
from banded_bid
group by `day`
