use rowloom_plan::Result;
use rowloom_plan::ads::{AdLevel, Dimension, Metric};

use crate::Example;
use crate::ads::{Ads, Service};
use crate::node::{Node, invalid};

pub struct Facebook;
pub type FacebookAds = Ads<Facebook>;

impl Service for Facebook {
    const KIND: &str = "facebook_ads";
    const HELP: &str = "Fetches a report from Meta's Marketing API.\n\n\
        Its columns line up with those of Google Ads. See [Ad reports](ad-reports.md).";
    const METRICS: &[Metric] = &[Metric::Impressions, Metric::Clicks, Metric::Spend, Metric::LinkClicks, Metric::Reach];

    fn check_splits(_: AdLevel, dimensions: &[Dimension]) -> Result<()> {
        if dimensions.contains(&Dimension::Country) && dimensions.contains(&Dimension::Device) {
            return Err(invalid("dimensions", "Facebook Ads does not report by country and by device at once.")
                .hint("Take one out, or add a second node for it."));
        }
        Ok(())
    }
}

impl Node for FacebookAds {
    const NAME: &str = "facebook_ads";
    const TITLE: &str = "Facebook Ads";
    const CATEGORY: &str = "In and out";
    const EXAMPLES: &[Example] = &[Example {
        title: "Spend by country",
        config: r#"{"connection": "meta", "account": "111", "level": "account", "dimensions": ["country"], "metrics": ["spend"]}"#,
        given: &[],
        gives: &[(
            "out",
            "Platform,Account ID,Account,Country,Spend,Currency\nFacebook Ads,111,Gable Books,NO,13.75,EUR\nFacebook Ads,111,Gable Books,SE,3.00,EUR",
        )],
    }];
}
