//! A Yocto-Meteo, through the REST interface of VirtualHub or a YoctoHub.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::Client;
use serde_json::Value;
use url::Url;

use super::Reading;
use crate::rounded;

const PATIENCE: Duration = Duration::from_secs(10);
const REPLY_LIMIT: usize = 1 << 20;
/// The hub's numbers are 16.16 fixed point.
const ONE: f64 = 65_536.0;

/// `device` is a module's serial number or logical name. Without one, the first sensor of each kind is read.
pub async fn read(hub: &Url, device: Option<&str>) -> Result<Reading> {
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).timeout(PATIENCE);
    let hub = Hub { client: client.tls_certs_only([]).build()?, address: hub };
    let services = hub.get(&["api.json"]).await?["services"].take();
    let serial = device.map(|device| serial_of(&services, device)).transpose()?;
    let sensor = |kind: &str| {
        let listed = services["yellowPages"][kind].as_array().into_iter().flatten();
        let mut found = listed.filter_map(|sensor| sensor["hardwareId"].as_str()?.split_once('.'));
        found.find(|(module, _)| serial.is_none_or(|serial| serial == *module))
    };
    let reading = Reading {
        temperature_c: hub.measure(sensor("Temperature"), celsius).await?,
        humidity_percent: hub.measure(sensor("Humidity"), |value, unit| unit.contains('%').then_some(value)).await?,
        pressure_hpa: hub
            .measure(sensor("Pressure"), |value, unit| matches!(unit, "mbar" | "hPa").then_some(value))
            .await?,
    };
    let any = reading.temperature_c.or(reading.humidity_percent).or(reading.pressure_hpa).is_some();
    ensure!(any, "the Yoctopuce hub has no such sensor. Plug in the Yocto-Meteo, or correct ambient.device");
    Ok(reading)
}

fn celsius(value: f64, unit: &str) -> Option<f64> {
    match unit.chars().last()? {
        'C' => Some(value),
        'F' => Some((value - 32.0) / 1.8),
        'K' => Some(value - 273.15),
        _ => None,
    }
}

fn serial_of<'a>(services: &'a Value, device: &str) -> Result<&'a str> {
    let is_it = |name: &Value| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(device));
    let mut modules = services["whitePages"].as_array().into_iter().flatten();
    let module = modules.find(|module| is_it(&module["serialNumber"]) || is_it(&module["logicalName"]));
    module
        .and_then(|module| module["serialNumber"].as_str())
        .with_context(|| format!("the Yoctopuce hub has no module '{device}'. Plug it in, or correct ambient.device"))
}

struct Hub<'a> {
    client: Client,
    address: &'a Url,
}

impl Hub<'_> {
    /// `sensor` is a module's serial number and one of its functions.
    async fn measure(
        &self,
        sensor: Option<(&str, &str)>,
        convert: fn(f64, &str) -> Option<f64>,
    ) -> Result<Option<f64>> {
        let Some((serial, function)) = sensor else { return Ok(None) };
        let module = self.get(&["bySerial", serial, "api.json"]).await?;
        let (value, unit) = (&module[function]["currentValue"], &module[function]["unit"]);
        match value.as_f64().zip(unit.as_str()).and_then(|(value, unit)| convert(value / ONE, unit)) {
            Some(value) => Ok(Some(rounded(value))),
            None => bail!("the sensor's {function:.40} is not a number in a known unit. Reset its unit in VirtualHub"),
        }
    }

    async fn get(&self, path: &[&str]) -> Result<Value> {
        let fetch = async {
            let mut address = self.address.clone();
            address.path_segments_mut().map_err(|()| anyhow!("it is not an HTTP address"))?.pop_if_empty().extend(path);
            let mut response = self.client.get(address).send().await?;
            ensure!(response.status().is_success(), "it answered {}", response.status());
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await? {
                body.extend_from_slice(&chunk);
                ensure!(body.len() <= REPLY_LIMIT, "its reply is over 1 MiB");
            }
            // A hub may send the degree sign in Latin-1.
            Ok(serde_json::from_str(&String::from_utf8_lossy(&body))?)
        };
        fetch.await.map_err(|error: anyhow::Error| {
            let (hub, cause) = (self.address.origin().ascii_serialization(), error.root_cause());
            anyhow!("cannot read the Yoctopuce hub at {hub}: {cause}. Start VirtualHub, or correct ambient.hub_url")
        })
    }
}
