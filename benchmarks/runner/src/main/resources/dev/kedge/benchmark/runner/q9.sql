with earliest as (
  select id, price, min(bid.dateTime) as bidTime
  from sale join bid using (price)
  where bid.auction = id and bid.dateTime between sale.dateTime and expires
  group by id, price)
select auction.*, bidder, bid.price, bidTime, bid.extra as bidExtra
from auction
  join earliest using (id)
  join bid on bid.auction = id and bid.price = earliest.price and bid.dateTime = bidTime
