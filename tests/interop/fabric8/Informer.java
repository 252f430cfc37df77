import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Prints what an informer, which watches over WebSocket, hears of a ConfigMap's life. */
public class Informer implements ResourceEventHandler<ConfigMap> {
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

  @Override
  public void onAdd(ConfigMap map) {
    heard.add("added " + map.getData());
  }

  @Override
  public void onUpdate(ConfigMap old, ConfigMap map) {
    heard.add("updated " + map.getData());
  }

  @Override
  public void onDelete(ConfigMap map, boolean missed) {
    heard.add(missed ? "missed the deletion" : "deleted");
  }

  public static void main(String[] arguments) throws InterruptedException {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      Informer informer = new Informer();
      var maps = client.configMaps().inNamespace("default");
      maps.inform(informer);
      ConfigMap map =
          new ConfigMapBuilder().withNewMetadata().withName("a").endMetadata().addToData("k", "1").build();
      maps.resource(map).create();
      System.out.println(informer.heard.take());
      maps.withName("a").edit(old -> new ConfigMapBuilder(old).addToData("k", "2").build());
      System.out.println(informer.heard.take());
      maps.withName("a").delete();
      System.out.println(informer.heard.take());
    }
  }
}
