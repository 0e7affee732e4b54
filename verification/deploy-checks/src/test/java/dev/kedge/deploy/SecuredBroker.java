package dev.kedge.deploy;

import static dev.kedge.testbed.Loopback.HOST;

import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Scratch;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;

/** A broker whose second listener demands TLS, a client certificate, and a SASL login by PLAIN or SCRAM. */
record SecuredBroker(KafkaBroker broker, Identity server, Identity client) implements AutoCloseable {
    private static final String USER = "shop";
    private static final String PASSWORD = "p4$$ w0rd;'#=:{}";

    static SecuredBroker start() {
        Identity server = Identity.selfSigned();
        Identity client = Identity.selfSigned();
        KafkaBroker broker = KafkaBroker.builder()
                .saslPlain(USER, PASSWORD)
                .property(
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT")
                .property("listener.name.sasl_plaintext.ssl.client.auth", "required")
                .property("sasl.enabled.mechanisms", "PLAIN,SCRAM-SHA-512")
                .property(
                        "listener.name.sasl_plaintext.scram-sha-512.sasl.jaas.config",
                        "org.apache.kafka.common.security.scram.ScramLoginModule required;")
                .property("ssl.keystore.type", "PEM")
                .property("ssl.keystore.key", server.key())
                .property("ssl.keystore.certificate.chain", server.certificate())
                .property("ssl.truststore.type", "PEM")
                .property("ssl.truststore.certificates", client.certificate())
                .property("num.partitions", "4")
                .start();
        var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
        broker.topics()
                .admin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(USER, scram, PASSWORD)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return new SecuredBroker(broker, server, client);
    }

    /** The Secrets that {@code helm/ci/secured-values.yaml} names for Kafka. */
    Map<String, Map<String, String>> secrets() {
        return Map.of(
                "kafka-ca", Map.of("ca.crt", server.certificate()),
                "kafka-client", Map.of("tls.crt", client.certificate(), "tls.key", client.pkcs1Key()),
                "kafka-login", Map.of("username", USER, "password", PASSWORD));
    }

    @Override
    public void close() {
        broker.close();
    }

    /** All as PEM. Kafka itself reads only {@code key}; cert-manager issues {@code pkcs1Key} by default. */
    record Identity(String certificate, String key, String pkcs1Key) {

        static Identity selfSigned() {
            try (Scratch scratch = Scratch.create("kedge-tls-")) {
                String key = scratch.resolve("key").toString();
                String certificate = Program.run(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey=rsa:2048",
                        "-nodes",
                        "-keyout=" + key,
                        "-subj=/CN=test",
                        "-addext=subjectAltName=IP:" + HOST);
                return new Identity(
                        certificate,
                        Program.read(scratch.resolve("key")),
                        Program.run("openssl", "rsa", "-traditional", "-in=" + key));
            }
        }
    }
}
