package dev.kedge.benchmark.kedge.nexmark;

import dev.kedge.benchmark.job.nexmark.Query;
import dev.kedge.benchmark.job.nexmark.Run;
import dev.kedge.benchmark.job.nexmark.StartGate;
import dev.kedge.benchmark.job.nexmark.Worker;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Configuration;

/** Each run is a Spring Boot web application with Actuator and Prometheus, which has the bolts of its queries. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class NexmarkOnKedge {

    private NexmarkOnKedge() {}

    public static void main(String[] arguments) {
        Worker.serve(arguments, NexmarkOnKedge::start);
    }

    private static AutoCloseable start(Run run) {
        return new SpringApplicationBuilder(NexmarkOnKedge.class, Events.class)
                .sources(run.queries().stream().flatMap(NexmarkOnKedge::bolts).toArray(Class<?>[]::new))
                .properties(Map.<String, Object>copyOf(run.properties()))
                .properties("spring.kafka.consumer.properties.interceptor.classes=" + StartGate.class.getName())
                .registerShutdownHook(false)
                .run();
    }

    private static Stream<Class<?>> bolts(Query query) {
        return switch (query) {
            case Q0 -> Stream.of(Q0EveryBid.class);
            case Q1 -> Stream.of(Q1Euros.class);
            case Q2 -> Stream.of(Q2SomeAuctions.class);
            case Q3 -> Stream.of(Q3LocalSellers.Filter.class, Q3LocalSellers.class);
            case Q4 -> Stream.of(Sales.Offers.class, Sales.class, Q4CategoryPrices.class);
            case Q5 -> Stream.of(Q5HotAuctions.Counting.class, Q5HotAuctions.class);
            case Q6 -> Stream.of(Sales.Offers.class, Sales.class, Q6SellerPrices.class);
            case Q7 -> Stream.of(Q7HighestBid.class);
            case Q8 -> Stream.of(Q8NewSellers.class);
            case Q9 -> Stream.of(Q9WinningBids.Candidates.class, Q9WinningBids.class);
            case Q11 -> Stream.of(Q11Sessions.class);
            case Q13 -> Stream.of(Q13SideInput.class);
            case Q15 -> Stream.of(Q15DailyBidding.class);
            case Q17 -> Stream.of(Q17AuctionDays.class);
            case Q18 -> Stream.of(Q18LastBids.class);
            case Q19 -> Stream.of(Q19TopBids.class);
            case Q20 -> Stream.of(Q20BidsWithAuctions.class);
        };
    }
}
