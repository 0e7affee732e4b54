select bid.auction, bidder, price, channel, url, bid.dateTime as bidTime, bid.extra as bidExtra,
  itemName, description, initialBid, reserve, auction.dateTime, expires, seller, category, auction.extra
from auction join bid on bid.auction = id
where category = 10
