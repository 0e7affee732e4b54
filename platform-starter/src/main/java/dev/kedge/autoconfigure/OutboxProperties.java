package dev.kedge.autoconfigure;

import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * The properties of publishing exactly once.
 *
 * @param maxSize How much may wait in each topic's outbox before it holds its spouts back.
 * @param resume The incidents, as the log and health name them, after which publishing goes on though Kafka is ahead of
 *     the outbox. Records that the store has forgotten may be published again.
 */
@ConfigurationProperties("kedge.outbox")
record OutboxProperties(
        @DefaultValue("64MB") DataSize maxSize,
        @DefaultValue Set<String> resume) {

    OutboxProperties {
        Assert.isTrue(maxSize.toBytes() > 0, () -> "max-size is " + maxSize + "; it must be positive");
    }
}
