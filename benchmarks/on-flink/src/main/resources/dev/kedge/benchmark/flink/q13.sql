select auction, bidder, price, `dateTime`, side_input(auction % 10000) as label from bid
