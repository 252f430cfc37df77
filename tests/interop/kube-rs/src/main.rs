//! A kube-rs controller that keeps a Secret with the data of each ConfigMap.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{
    Api, Client, Error, Resource, ResourceExt,
    api::{Patch, PatchParams},
    runtime::{Controller, controller::Action, watcher::Config},
};

async fn reconcile(map: Arc<ConfigMap>, secrets: Arc<Api<Secret>>) -> Result<Action, Error> {
    let secret = serde_json::json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": map.name_any(), "ownerReferences": [map.controller_owner_ref(&())]},
        "stringData": map.data,
    });
    let options = PatchParams::apply("copier").force();
    secrets
        .patch(&map.name_any(), &options, &Patch::Apply(secret))
        .await?;
    Ok(Action::await_change())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let client = Client::try_default().await?;
    let maps = Api::<ConfigMap>::default_namespaced(client.clone());
    let secrets = Api::<Secret>::default_namespaced(client);
    // One watch starts with a list, and the other streams its first objects.
    Controller::new(maps, Config::default())
        .owns(secrets.clone(), Config::default().streaming_lists())
        .run(
            reconcile,
            |_, _, _| Action::requeue(Duration::from_secs(1)),
            Arc::new(secrets),
        )
        .for_each(|_| async {})
        .await;
    Ok(())
}
