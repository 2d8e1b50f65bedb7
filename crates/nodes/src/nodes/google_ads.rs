use rowloom_plan::Result;
use rowloom_plan::ads::{AdLevel, Dimension, Metric};

use crate::Example;
use crate::ads::{Ads, Service};
use crate::node::{Node, invalid};

pub struct Google;
pub type GoogleAds = Ads<Google>;

impl Service for Google {
    const KIND: &str = "google_ads";
    const HELP: &str = "Fetches a report from the Google Ads API.\n\n\
        Its columns line up with those of Facebook Ads. See [Ad reports](ad-reports.md).";
    const METRICS: &[Metric] =
        &[Metric::Impressions, Metric::Clicks, Metric::Spend, Metric::Conversions, Metric::ConversionValue];

    fn check_splits(level: AdLevel, dimensions: &[Dimension]) -> Result<()> {
        if level == AdLevel::Ad && dimensions.contains(&Dimension::Country) {
            return Err(invalid("dimensions", "Google Ads does not report single ads by country.")
                .hint("Take out Country, or choose ad groups."));
        }
        Ok(())
    }
}

impl Node for GoogleAds {
    const NAME: &str = "google_ads";
    const TITLE: &str = "Google Ads";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[Example {
        title: "Clicks by day",
        config: r#"{"connection": "google", "account": "111", "level": "account", "metrics": ["clicks"]}"#,
        given: &[],
        gives: &[(
            "out",
            "Date,Platform,Account ID,Account,Clicks,Currency\n2026-03-04,Google Ads,111,Gable Books,12,EUR\n2026-03-05,Google Ads,111,Gable Books,4,EUR",
        )],
    }];
}
