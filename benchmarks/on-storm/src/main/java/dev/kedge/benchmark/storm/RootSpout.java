package dev.kedge.benchmark.storm;

import dev.kedge.benchmark.job.Chain;
import dev.kedge.benchmark.job.Job;
import dev.kedge.benchmark.job.Roots;
import dev.kedge.benchmark.job.RunningJob;
import dev.kedge.benchmark.job.WordCount;
import java.util.Map;
import java.util.function.Function;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Emits the chain's numbers or the word count's sentences, each with a message id. */
@SuppressWarnings("NullAway.Init") // Storm calls open first.
final class RootSpout extends BaseRichSpout {

    private static final long serialVersionUID = 1;

    private transient SpoutOutputCollector out;
    private transient Roots roots;
    private transient Function<Long, Object> valueOf;

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
        out = collector;
        if (RunningJob.as(Job.class) instanceof WordCount job) {
            roots = job.roots();
            valueOf = job::sentence;
        } else {
            roots = RunningJob.as(Chain.class).roots();
            valueOf = root -> root;
        }
    }

    @Override
    public void nextTuple() {
        Long root = roots.next();
        if (root != null) {
            out.emit(new Values(valueOf.apply(root)), root);
        }
    }

    @Override
    public void ack(Object messageId) {
        roots.ack(messageId);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("value"));
    }
}
